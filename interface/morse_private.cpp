#include "interface/morse_private.hpp"

#include "tile/gpu_call.hpp"

unsigned morse_private_gpu_calls()
{
    return morse::tile::calls_finished_on_gpus();
}

void morse_private_note_widening()
{
    morse::are_calls_widened = true;
}
