// The viewer's two files. The script is empty in a build that had no Node.
#include "server/api/call.h"

static const char viewer_page[] = {
#embed "client-example/web/index.html" suffix(, )
    0};
static const char viewer_script[] = {
#embed "viewer.js" suffix(, )
    0};

static const char no_viewer[] =
    "<!doctype html><title>planetd</title>\n"
    "<p>This planetd was built without its viewer. To get it, install Node.js and npm, and run\n"
    "<code>make run</code>.\n"
    "<p>Everything else works: see <a href=\"v1/planets\">the planets</a>.\n";

produce_result produce_viewer_page(resource *r, arena *scratch, buffer *out, problem *why) {
    buffer_text(out, *viewer_script ? viewer_page : no_viewer);
    return PRODUCE_DONE;
}

produce_result produce_viewer_script(resource *r, arena *scratch, buffer *out, problem *why) {
    buffer_text(out, viewer_script);
    return PRODUCE_DONE;
}
