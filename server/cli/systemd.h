// Tells systemd how the daemon is doing, by the protocol of sd_notify(3).
#ifndef SYSTEMD_H
#define SYSTEMD_H

// `state` is such as "READY=1". It does nothing unless NOTIFY_SOCKET is set.
void systemd_notify(const char *state);

#endif
