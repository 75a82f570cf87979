// Tells the interface's code which names it goes by: renaming its symbols turns the first into the second.
extern "C" {
extern const bool morse_names_are_suffixed = false;
extern const bool morse_names_are_suffixed_64 = true;
}
