/* Keeps a fork from copying a lock that another thread holds, or the half-changed state behind it.
 * A thread holds forks for as long as it has any of the library's locks. These calls nest. */
#ifndef HK_FORK_GATE_H
#define HK_FORK_GATE_H

void hk_hold_forks(void);
void hk_allow_forks(void);

#endif
