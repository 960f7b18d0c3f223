#include "daemon/remote/wire.h"

#include "daemon/timer.h"

enum {
    READ_SIZE = 256 * 1024,
    KEEP_ALIVE_SECONDS = 60
};

struct Wire {
    const WireEvents *events; /* NULL once failed or closed */
    void *owner;
    unsigned references; /* the owner's, the look-up's, and each socket's */
    uv_getaddrinfo_t look_up;
    struct addrinfo *addresses;
    unsigned attempt, address_count, tried_count;
    uv_connect_t connecting;
    uv_tcp_t *socket;
    bool is_looking_up, is_connected;
    int error; /* to be reported at the next turn */
    Timer *turn;
    Tls *tls;
    TlsTraffic traffic; /* without TLS, only its plain half is used */
    uint64_t written_bytes;
};

typedef struct {
    uv_write_t request;
    Buffer bytes;
} Write;

static void release(Wire *wire)
{
    if (--wire->references)
        return;
    uv_freeaddrinfo(wire->addresses);
    tls_free(wire->tls);
    buffer_free(&wire->traffic.plain_out);
    buffer_free(&wire->traffic.cipher_in);
    buffer_free(&wire->traffic.cipher_out);
    buffer_free(&wire->traffic.plain_in);
    free(wire);
}

static void fail(Wire *wire, const char *cause)
{
    const WireEvents *events = wire->events;

    wire->events = NULL;
    if (events)
        events->failed(wire->owner, cause);
}

static void fail_soon(Wire *wire, int error)
{
    wire->error = error;
    timer_start(wire->turn, 0);
}

static void on_socket_closed(uv_handle_t *socket)
{
    release(socket->data);
    free(socket);
}

static void close_socket(Wire *wire)
{
    if (wire->socket)
        uv_close((uv_handle_t *)wire->socket, on_socket_closed);
    wire->socket = NULL;
}

static void on_written(uv_write_t *request, int status)
{
    Write *write = (Write *)request;

    if (status < 0)
        fail(request->handle->data, uv_strerror(status));
    buffer_free(&write->bytes);
    free(write);
}

static void write_out(Wire *wire, Buffer *bytes)
{
    Write *write = memory_zeroed(1, sizeof *write);
    uv_buf_t part = uv_buf_init(bytes->data, (unsigned)bytes->size);
    int error = uv_write(&write->request, (uv_stream_t *)wire->socket, &part, 1, on_written);

    if (error) {
        free(write);
        fail_soon(wire, error);
        return;
    }
    wire->written_bytes += bytes->size;
    write->bytes = *bytes;
    *bytes = (Buffer){};
}

static void exchange(Wire *wire)
{
    TlsTraffic *traffic = &wire->traffic;
    const char *failure = wire->tls ? tls_exchange(wire->tls, traffic) : NULL;
    Buffer *output = wire->tls ? &traffic->cipher_out : &traffic->plain_out;

    if (output->size)
        write_out(wire, output);
    if (traffic->plain_in.size)
        wire->events->received(wire->owner, buffer_bytes(&traffic->plain_in));
    traffic->plain_in.size = 0;
    if (failure) {
        char *cause = string_format("TLS failed: %s", failure);
        fail(wire, cause);
        free(cause);
    }
}

static void on_turn(void *owner)
{
    Wire *wire = owner;

    if (wire->error)
        fail(wire, uv_strerror(wire->error));
    else if (wire->is_connected && wire->events)
        exchange(wire);
}

static Buffer *input_of(Wire *wire)
{
    return wire->tls ? &wire->traffic.cipher_in : &wire->traffic.plain_in;
}

static void on_allocate(uv_handle_t *socket, size_t suggested, uv_buf_t *space)
{
    *space = uv_buf_init(buffer_reserve(input_of(socket->data), READ_SIZE), READ_SIZE);
}

static void on_read(uv_stream_t *socket, ssize_t count, const uv_buf_t *space)
{
    Wire *wire = socket->data;

    if (count < 0) {
        fail(wire, count == UV_EOF ? "it closed the connection" : uv_strerror((int)count));
    } else if (wire->events) {
        buffer_commit(input_of(wire), (size_t)count);
        exchange(wire);
    }
}

static void connect_to_next(Wire *wire, int last_error);

static void on_connected(uv_connect_t *request, int status)
{
    Wire *wire = request->handle->data;

    if (!wire->events)
        return;
    if (status < 0) {
        connect_to_next(wire, status);
        return;
    }
    wire->is_connected = true;
    uv_tcp_nodelay(wire->socket, true);
    uv_tcp_keepalive(wire->socket, true, KEEP_ALIVE_SECONDS);
    uv_read_start((uv_stream_t *)wire->socket, on_allocate, on_read);
    exchange(wire);
}

static void connect_to_next(Wire *wire, int last_error)
{
    const struct addrinfo *address = wire->addresses;

    close_socket(wire);
    if (!address || wire->tried_count == wire->address_count) {
        fail_soon(wire, last_error);
        return;
    }
    for (unsigned skip = (wire->attempt + wire->tried_count++) % wire->address_count;
         skip && address->ai_next; skip--)
        address = address->ai_next;
    wire->socket = memory_zeroed(1, sizeof *wire->socket);
    uv_tcp_init(wire->look_up.loop, wire->socket);
    wire->socket->data = wire;
    wire->references++;

    int error = uv_tcp_connect(&wire->connecting, wire->socket, address->ai_addr, on_connected);
    if (error)
        connect_to_next(wire, error);
}

static void on_looked_up(uv_getaddrinfo_t *request, int status, struct addrinfo *addresses)
{
    Wire *wire = request->data;

    wire->is_looking_up = false;
    wire->addresses = addresses;
    for (; addresses; addresses = addresses->ai_next)
        wire->address_count++;
    if (wire->events)
        connect_to_next(wire, status ? status : UV_EAI_NODATA);
    release(wire);
}

Wire *wire_open(uv_loop_t *loop, const Server *server, unsigned attempt, const WireEvents *events,
                void *owner)
{
    Wire *wire = memory_zeroed(1, sizeof *wire);
    char *port = string_format("%u", server->url.port);

    *wire = (Wire){
        .events = events,
        .owner = owner,
        .references = 1,
        .look_up.data = wire,
        .attempt = attempt,
        .turn = timer_new(loop, on_turn, wire),
        .tls = server->trust ? tls_new(server->trust, server->url.host) : NULL,
    };
    int error = uv_getaddrinfo(loop, &wire->look_up, on_looked_up, server->url.host, port,
                               &(struct addrinfo){.ai_socktype = SOCK_STREAM});
    if (error)
        fail_soon(wire, error);
    wire->is_looking_up = !error;
    wire->references += !error;
    free(port);
    return wire;
}

void wire_send(Wire *wire, Bytes bytes)
{
    buffer_append_bytes(&wire->traffic.plain_out, bytes);
    timer_start(wire->turn, 0);
}

static size_t queued_bytes(const Wire *wire)
{
    return wire->socket ? uv_stream_get_write_queue_size((const uv_stream_t *)wire->socket) : 0;
}

size_t wire_unsent_bytes(const Wire *wire)
{
    return wire->traffic.plain_out.size + queued_bytes(wire);
}

uint64_t wire_sent_bytes(const Wire *wire)
{
    return wire->written_bytes - queued_bytes(wire);
}

void wire_close(Wire *wire)
{
    wire->events = NULL;
    timer_free(wire->turn);
    if (wire->is_looking_up)
        uv_cancel((uv_req_t *)&wire->look_up);
    close_socket(wire);
    release(wire);
}
