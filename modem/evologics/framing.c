// Lines to the host. In data mode they are wrapped, to stand apart from the data.
#include "modem/evologics/evologics.h"

static void add_wrapped(HostLines *lines, const char *command, int length, const HostLine *body) {
    HostLine line = {0};
    line_format(&line, "+++%.*s:%zu:", length, command, body->size);
    line_append(&line, body->bytes, body->size);
    lines_add(lines, &line);
}

void s2c_tell(S2c *s2c, const HostLine *notice) {
    if (s2c->in_data_mode)
        add_wrapped(&s2c->modem.news, "AT", 2, notice);
    else
        lines_add(&s2c->modem.news, notice);
}

void s2c_notify(S2c *s2c, const char *format, ...) {
    HostLine notice = {0};
    va_list arguments;
    va_start(arguments, format);
    line_vformat(&notice, format, arguments);
    va_end(arguments);
    s2c_tell(s2c, &notice);
}

void s2c_reply(S2c *s2c, const char *command, const HostLine *reply, bool is_escaped) {
    bool is_error = memcmp(reply->bytes, "ERROR", strlen("ERROR")) == 0;
    if (!reply->size || (is_error && !packet_modem_may_complain(&s2c->modem)))
        return;
    if (is_escaped)
        add_wrapped(&s2c->modem.replies, command, (int)strcspn(command, ",0123456789"), reply);
    else
        lines_add(&s2c->modem.replies, reply);
}
