#include "daemon/scrape.h"

#include "daemon/timer.h"
#include "support/list.h"

enum {
    MOST_SCRAPES = 8,
    LARGEST_REQUEST = 8192,
    PATIENCE_MILLISECONDS = 10000
};

struct ScrapeServer {
    uv_tcp_t socket;
    List scrapes;
    void (*render)(void *owner, Buffer *text);
    void *owner;
};

typedef struct {
    uv_tcp_t socket;
    ScrapeServer *server;
    Link link;
    Timer *timer;
    uv_write_t write;
    Buffer request, response;
} Scrape;

static void on_closed(uv_handle_t *handle)
{
    Scrape *scrape = handle->data;

    buffer_free(&scrape->request);
    buffer_free(&scrape->response);
    free(scrape);
}

static void end_scrape(void *owner)
{
    Scrape *scrape = owner;

    if (uv_is_closing((uv_handle_t *)&scrape->socket))
        return;
    list_remove(&scrape->link);
    timer_free(scrape->timer);
    uv_close((uv_handle_t *)&scrape->socket, on_closed);
}

static void on_written(uv_write_t *write, int status)
{
    end_scrape(write->handle->data);
}

static void respond(Scrape *scrape)
{
    Bytes request = buffer_bytes(&scrape->request);
    bool is_known =
        bytes_start_with(request, "GET /metrics ") || bytes_start_with(request, "GET /metrics?");
    Buffer body = {};

    if (is_known)
        scrape->server->render(scrape->server->owner, &body);
    buffer_printf(
        &scrape->response,
        "HTTP/1.1 %s\r\nContent-Type: text/plain; version=0.0.4\r\nContent-Length: %zu\r\n"
        "Connection: close\r\n\r\n%s",
        is_known ? "200 OK" : "404 Not Found", body.size, buffer_string(&body));
    buffer_free(&body);

    uv_buf_t whole = uv_buf_init(scrape->response.data, (unsigned)scrape->response.size);
    uv_read_stop((uv_stream_t *)&scrape->socket);
    if (uv_write(&scrape->write, (uv_stream_t *)&scrape->socket, &whole, 1, on_written))
        end_scrape(scrape);
}

static void on_allocate(uv_handle_t *handle, size_t suggested, uv_buf_t *space)
{
    *space = uv_buf_init(buffer_reserve(&((Scrape *)handle->data)->request, LARGEST_REQUEST),
                         LARGEST_REQUEST);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *space)
{
    Scrape *scrape = stream->data;

    if (count > 0)
        buffer_commit(&scrape->request, (size_t)count);
    if (count < 0 || scrape->request.size > LARGEST_REQUEST)
        end_scrape(scrape);
    else if (bytes_contain(buffer_bytes(&scrape->request), "\r\n\r\n"))
        respond(scrape);
}

static void on_connection(uv_stream_t *listening, int status)
{
    ScrapeServer *server = listening->data;

    if (status < 0)
        return;
    /* The oldest makes way, so that idle connections cannot shut Prometheus out. */
    if (server->scrapes.count >= MOST_SCRAPES)
        end_scrape(list_first(&server->scrapes));

    Scrape *scrape = memory_zeroed(1, sizeof *scrape);
    uv_tcp_init(listening->loop, &scrape->socket);
    scrape->socket.data = scrape;
    scrape->server = server;
    scrape->timer = timer_new(listening->loop, end_scrape, scrape);
    timer_start(scrape->timer, PATIENCE_MILLISECONDS);
    list_append(&server->scrapes, &scrape->link, scrape);
    if (uv_accept(listening, (uv_stream_t *)&scrape->socket) ||
        uv_read_start((uv_stream_t *)&scrape->socket, on_allocate, on_read))
        end_scrape(scrape);
}

ScrapeServer *scrape_open(uv_loop_t *loop, const char *address, unsigned port,
                          void (*render)(void *owner, Buffer *text), void *owner, Buffer *error)
{
    ScrapeServer *server = memory_zeroed(1, sizeof *server);
    struct sockaddr_storage place;
    int failure = uv_ip4_addr(address, (int)port, (struct sockaddr_in *)&place);

    server->render = render;
    server->owner = owner;
    uv_tcp_init(loop, &server->socket);
    server->socket.data = server;
    if (failure)
        failure = uv_ip6_addr(address, (int)port, (struct sockaddr_in6 *)&place);
    if (!failure)
        failure = uv_tcp_bind(&server->socket, (struct sockaddr *)&place, 0);
    if (!failure)
        failure = uv_listen((uv_stream_t *)&server->socket, MOST_SCRAPES, on_connection);
    if (!failure)
        return server;
    buffer_printf(error, "cannot serve metrics on %s port %u: %s", address, port,
                  uv_strerror(failure));
    scrape_close(server);
    return NULL;
}

void scrape_close(ScrapeServer *server)
{
    while (server->scrapes.count)
        end_scrape(list_first(&server->scrapes));
    uv_close((uv_handle_t *)&server->socket, handle_free_data);
}
