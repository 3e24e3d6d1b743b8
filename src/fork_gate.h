/* Makes fork() wait while another thread holds one of the library's locks, since the child would
 * inherit the lock and half-changed data. Call hk_hold_forks before taking a lock, and
 * hk_allow_forks after releasing it. The calls nest. */
#ifndef HK_FORK_GATE_H
#define HK_FORK_GATE_H

void hk_hold_forks(void);
void hk_allow_forks(void);

#endif
