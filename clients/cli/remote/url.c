#include "clients/cli/remote/url.h"

#include <curl/curl.h>
#include <string.h>

#include "protocol/json/writer.h"

void ff_append_escaped(ff_buffer *url, const char *text) {
    char *escaped = curl_easy_escape(NULL, text, 0);
    url->failed |= !escaped;
    ff_buffer_append_text(url, escaped ? escaped : "");
    curl_free(escaped);
}

void ff_append_parameter(ff_buffer *url, const char *name, const char *text) {
    if (text) {
        ff_buffer_printf(url, "%c%s=", url->size && strchr((char *)url->data, '?') ? '&' : '?',
                         name);
        ff_append_escaped(url, text);
    }
}

void ff_append_value(ff_buffer *url, const char *name, const cJSON *value) {
    ff_buffer digits = {0};
    if (cJSON_IsNumber(value)) {
        ff_json_value(&(ff_json_writer){&digits}, NULL, value);
    }
    url->failed |= digits.failed;
    ff_append_parameter(url, name, digits.size ? (char *)digits.data : cJSON_GetStringValue(value));
    ff_buffer_free(&digits);
}
