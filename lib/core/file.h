// Whole-file reading, and writing that notices a full disk.
#pragma once

#include "lib/core/error.h"

#include <stdio.h>
#include <sys/types.h>

// The caller frees the result, which has a NUL after its last byte. A file that cannot be read, or
// is longer than `limit`, is bad input.
char *file_read(const char *path, size_t limit, size_t *size, Error *error);

// Says that `path` cannot be written, for the cause that an errno gives. Always false.
bool file_blame(const char *path, int cause, Error *error);

// For a server, whose callers may take all of its descriptors: `make_room` is called, for a few
// seconds at most, while a file cannot be opened for lack of one. NULL ends this.
void file_on_shortage(void (*make_room)(void *context), void *context);

// As fopen(), but for that.
FILE *file_open(const char *path, const char *mode);

// Gives how many bytes it wrote. If that is not all, errno says why.
size_t file_write_at(int descriptor, off_t offset, const void *bytes, size_t size);

// Opens `path` for writing.
FILE *file_create(const char *path, Error *error);

// The same, but a file that is there already is bad input.
FILE *file_create_new(const char *path, Error *error);

// Closes the file, and fails if any write to it did.
bool file_close(FILE *file, const char *path, Error *error);

typedef void FileWriter(FILE *file, const void *context);

// These two write beside `path` and then rename, so that the file is whole or absent.
bool file_write_with(const char *path, FileWriter *write, const void *context, Error *error);
bool file_write(const char *path, const void *bytes, size_t size, Error *error);

// Makes the folder and its parents, where they are missing.
bool folder_create(const char *path, Error *error);
