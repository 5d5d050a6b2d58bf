// Tells systemd how the daemon is doing, by the protocol of sd_notify(3).
#ifndef NOTIFY_H
#define NOTIFY_H

// `state` is such as "READY=1". It does nothing unless NOTIFY_SOCKET is set.
void notify_supervisor(const char *state);

#endif
