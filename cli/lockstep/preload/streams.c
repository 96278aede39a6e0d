// stdio calls read() and write() where no preloaded library can see.
#include "cli/lockstep/preload/preload.h"

#include <stdio.h>
#include <sys/mman.h>

static ssize_t read_stream(FILE *stream, void *bytes, ssize_t size) {
    return read(stream->_fileno, bytes, size);
}

static ssize_t write_stream(FILE *stream, const void *bytes, ssize_t size) {
    ssize_t done = 0, written = 1;
    while (done < size &&
           (written = write(stream->_fileno, (const char *)bytes + done, size - done)) > 0)
        done += written;
    stream->_flags |= written < 0 ? _IO_ERR_SEEN : 0;
    stream->_offset += stream->_offset >= 0 ? done : 0;
    return done;
}

// A stream calls them through one of two tables, which libc exports.
void redirect_stdio(void) {
    enum { ENTRIES = 21 };
    void *reader = dlsym(RTLD_NEXT, "_IO_file_read"), *writer = dlsym(RTLD_NEXT, "_IO_file_write");
    for (int wide = 0; wide < 2; wide++) {
        void **table = dlsym(RTLD_NEXT, wide ? "_IO_wfile_jumps" : "_IO_file_jumps");
        size_t into_page = (uintptr_t)table % getpagesize();
        if (mprotect((char *)table - into_page, into_page + ENTRIES * sizeof *table,
                     PROT_READ | PROT_WRITE) != 0)
            fault("has a libc whose streams lock-step cannot follow");
        for (void **entry = table; entry < table + ENTRIES; entry++)
            *entry = *entry == reader   ? (void *)read_stream
                     : *entry == writer ? (void *)write_stream
                                        : *entry;
    }
}
