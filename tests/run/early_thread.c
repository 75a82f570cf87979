/* Makes a plug-in's constructor wait for a thread that calls LAPACK, while the loader is busy with it. */
#include <pthread.h>
#include <stddef.h>

void solve(void);

static void* call(void* nothing)
{
    solve();
    return nothing;
}

__attribute__((constructor)) static void start(void)
{
    pthread_t thread;
    pthread_create(&thread, NULL, call, NULL);
    pthread_join(thread, NULL);
}
