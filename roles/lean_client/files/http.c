/* As much of HTTP/1.1 as tells where a reply ends. */
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "client.h"

#define MAX_HEADERS 100

static bool more(connection *link) {
    if (link->at < link->end) return true;
    int count = connection_fill(link);
    return count > 0 || (count == 0 && fail(link, "the reply was cut short"));
}

/* Without its line ending. What does not fit is dropped. */
static bool read_line(connection *link, char *line, size_t size) {
    size_t length = 0;
    while (more(link)) {
        char next = link->buffer[link->at++];
        if (next == '\n') {
            line[length] = 0;
            return true;
        }
        if (next != '\r' && length + 1 < size) line[length++] = next;
    }
    return false;
}

static bool skip(connection *link, int64_t count) {
    while (count > 0) {
        if (!more(link)) return false;
        int taken = count < link->end - link->at ? (int)count : link->end - link->at;
        link->at += taken;
        count -= taken;
    }
    return true;
}

static bool read_size(connection *link, const char *text, int base, int64_t *size) {
    char *end;
    *size = strtoll(text, &end, base);
    return (end != text && *size >= 0 && *size <= INT32_MAX) || fail(link, "the reply gives no valid length");
}

static int64_t read_chunks(connection *link) {
    char line[64];
    int64_t total = 0, size;
    do {
        if (!read_line(link, line, sizeof line) || !read_size(link, line, 16, &size)) return -1;
        if (!skip(link, size) || !read_line(link, line, sizeof line)) return -1;
        total += size;
    } while (size);
    return total;
}

int64_t http_reply(connection *link) {
    char line[64], length[sizeof line] = "";
    bool chunked = false;
    int64_t size;
    if (!read_line(link, line, sizeof line)) return -1;
    if (strncmp(line, "HTTP/1.1 200 ", 13)) return fail(link, "the reply began '%s'", line), -1;
    for (int headers = 0; *line; headers++) {
        if (headers > MAX_HEADERS) return fail(link, "the reply has too many headers"), -1;
        if (!read_line(link, line, sizeof line)) return -1;
        if (!strncasecmp(line, "Content-Length:", 15)) strcpy(length, line + 15);
        chunked |= !strcasecmp(line, "Transfer-Encoding: chunked");
    }
    if (chunked) return read_chunks(link);
    return read_size(link, length, 10, &size) && skip(link, size) ? size : -1;
}
