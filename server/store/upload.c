// An upload grows into a whole asset in a temporary folder, which the storage then takes.
#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "protocol/base/utf8.h"
#include "server/store/description.h"
#include "server/store/internal.h"
#include "server/store/packs.h"
#include "server/system/hex.h"
#include "server/system/io.h"

struct ff_upload {
    ff_store *store;
    ff_directory *directory;
    ff_import_job job;
    ff_store_path folder;
    int file;
    uint64_t size;
    bool transient;
    const atomic_bool *abandoned;
    EVP_MD_CTX *digest; // NULL if it is transient
    ff_upload_result result;
};

static ff_store_path path_in(const ff_upload *upload, const char *file) {
    return ff_path_format("%s/%s", upload->folder.text, file);
}

static bool take_names(ff_import_job *job, const ff_upload_desc *desc, ff_error *error) {
    const char *entry = desc->entry ? desc->entry : "";
    size_t entry_length = strlen(entry);
    if (entry_length >= sizeof job->entry) {
        return ff_fail(error, FF_ERR_OVER_LIMIT, "entry has %zu bytes, and the limit is %zu",
                       entry_length, sizeof job->entry - 1);
    }
    if (ff_utf8_valid_prefix(entry, entry_length) < entry_length) {
        return ff_fail(error, FF_ERR_BAD_REQUEST, "entry is not UTF-8");
    }
    memcpy(job->entry, entry, entry_length + 1);
    // A long name keeps its end, where the extension is.
    const char *name = desc->name ? desc->name : "";
    size_t length = strlen(name);
    size_t kept = FF_MIN(length, sizeof job->name - 1);
    memcpy(job->name, name + length - kept, kept + 1);
    ff_utf8_repair(job->name);
    return true;
}

static bool choose_folder(ff_upload *upload, ff_error *error) {
    if (upload->transient) {
        char *id = upload->result.id.text;
        memcpy(id, upload->directory->session, FF_SESSION_LENGTH);
        if (!ff_hex_random(id + FF_SESSION_LENGTH, FF_ASSET_ID_LENGTH - FF_SESSION_LENGTH, error)) {
            return false;
        }
        upload->folder = ff_asset_path(upload->store, id, "");
        return true;
    }
    upload->folder = ff_temporary_path(upload->directory);
    upload->digest = EVP_MD_CTX_new();
    return (upload->digest && EVP_DigestInit_ex(upload->digest, EVP_sha256(), NULL)) ||
           ff_fail(error, FF_ERR_INTERNAL, "OpenSSL cannot start a SHA-256 digest");
}

bool ff_upload_create(ff_store *store, const ff_upload_desc *desc, ff_upload **upload,
                      ff_error *error) {
    ff_upload *made = calloc(1, sizeof *made);
    *upload = made;
    if (!made) {
        return ff_fail_memory(error);
    }
    made->store = store;
    made->directory = &store->directory;
    made->job.kind = FF_IMPORT_ASSET;
    made->job.unpainted = desc->unpainted;
    made->transient = desc->transient;
    made->abandoned = desc->abandoned;
    made->file = -1;
    bool ready =
        take_names(&made->job, desc, error) && choose_folder(made, error) &&
        (mkdirat(made->directory->root, made->folder.text, 0777) == 0 ||
         ff_fail_errno(error, "cannot store the upload")) &&
        ff_file_create(made->directory, path_in(made, FF_UPLOAD_FILE).text, &made->file, error);
    if (!ready) {
        ff_upload_destroy(upload);
    }
    return ready;
}

bool ff_upload_write(ff_upload *upload, ff_bytes bytes, ff_error *error) {
    uint64_t limit = upload->store->limits.asset_bytes;
    if (bytes.size > limit - upload->size) {
        return ff_fail(error, FF_ERR_TOO_LARGE,
                       "the upload has more than %llu bytes, the asset_bytes limit",
                       (unsigned long long)limit);
    }
    if (!ff_write_all(upload->file, bytes.data, bytes.size)) {
        return ff_fail_errno(error, "cannot store the upload");
    }
    upload->size += bytes.size;
    if (!upload->transient) {
        EVP_DigestUpdate(upload->digest, bytes.data, bytes.size);
    }
    return true;
}

static void end_digest(ff_upload *upload) {
    uint8_t digest[SHA256_DIGEST_LENGTH];
    EVP_DigestFinal_ex(upload->digest, digest, NULL);
    ff_hex_encode((ff_bytes){digest, sizeof digest}, upload->result.id.text);
}

static void settle_id(ff_upload *upload) {
    end_digest(upload);
    if (*upload->job.entry) {
        EVP_DigestInit_ex(upload->digest, NULL, NULL);
        EVP_DigestUpdate(upload->digest, upload->result.id.text, FF_ASSET_ID_LENGTH);
        EVP_DigestUpdate(upload->digest, "\n", 1);
        EVP_DigestUpdate(upload->digest, FF_KEY(upload->job.entry));
        end_digest(upload);
    }
}

static bool save(const ff_upload *upload, const char *file, ff_buffer *content, ff_error *error) {
    ff_store_path path = path_in(upload, file);
    bool saved = content->failed
                     ? ff_fail_memory(error)
                     : ff_file_write(upload->directory, path.text, ff_buffer_bytes(content),
                                     !upload->transient, error);
    ff_buffer_free(content);
    return saved;
}

static bool save_origin(const ff_upload *upload, ff_error *error) {
    ff_buffer origin = {0};
    ff_json_writer json = {&origin};
    ff_json_begin_object(&json, NULL);
    ff_json_string(&json, "name", upload->job.name);
    ff_json_string(&json, "entry", upload->job.entry);
    ff_json_end_object(&json);
    return save(upload, FF_ORIGIN_FILE, &origin, error);
}

static bool save_description(const ff_upload *upload, ff_bytes report, ff_error *error) {
    ff_buffer description = {0};
    bool saved = ff_description_write(upload->result.id.text, report, &description, error) &&
                 save(upload, FF_DESCRIPTION_FILE, &description, error);
    ff_buffer_free(&description);
    return saved;
}

static bool publish(ff_upload *upload, ff_error *error) {
    return ff_file_flush(upload->directory, upload->file, error) &&
           upload->store->storage->add_asset(upload->store, upload->result.id.text,
                                             upload->folder.text, &upload->result.created, error);
}

static void name_pack(const ff_upload *upload, char name[FF_PACK_NAME_SIZE]) {
    ff_recipe_name(&(ff_recipe){FF_RECIPE_ASSET, upload->result.id.text}, name);
}

static bool import(void *context, const ff_flight *flight, ff_error *error) {
    ff_upload *upload = context;
    ff_store_path product = ff_temporary_path(upload->directory);
    ff_import_run run = {.job = upload->job, .flight = flight};
    ff_buffer report = {0};
    bool imported =
        ff_file_open(upload->directory, path_in(upload, FF_UPLOAD_FILE).text, &run.upload, error) &&
        ff_pack_make(upload->store, run, product.text, &report, error) &&
        save_description(upload, ff_buffer_bytes(&report), error) && save_origin(upload, error) &&
        (upload->transient || publish(upload, error));
    ff_buffer_free(&report);
    if (!imported) {
        ff_path_remove(upload->directory, product.text);
        return false;
    }
    // The asset is whole without its pack, which is built again if it is missed.
    char name[FF_PACK_NAME_SIZE];
    name_pack(upload, name);
    ff_error ignored;
    ff_cache_install(upload->store, product.text, name, &ignored);
    return true;
}

static bool import_unless_known(void *context, const ff_flight *flight, ff_error *error) {
    ff_upload *upload = context;
    return ff_asset_check(upload->store, upload->result.id.text, error) ||
           (error->code == FF_ERR_NOT_FOUND && import(upload, flight, error));
}

static bool share(ff_upload *upload, ff_flight_work *work, ff_error *error) {
    return ff_flights_share(&upload->store->imports, upload->result.id.text, upload->abandoned,
                            work, upload, error);
}

// Making the pack renews the description. If that fails, the old one still holds.
static void renew_if_outdated(const ff_upload *upload) {
    ff_store *store = upload->store;
    const char *id = upload->result.id.text;
    ff_arena arena = {0};
    ff_error ignored;
    int pins = -1;
    if (ff_asset_read_facts(store, id, &arena, &(ff_asset_facts){0}, &ignored) &&
        ff_facts_are_outdated(&store->facts, id)) {
        ff_store_build_pack(store, &(ff_recipe){FF_RECIPE_ASSET, id}, upload->abandoned, &pins,
                            &ignored);
    }
    ff_store_unpin(store, &pins);
    ff_arena_free(&arena);
}

// Whoever renamed a known asset into place may not have flushed the folder yet.
static bool make_durable(ff_upload *upload, ff_error *error) {
    settle_id(upload);
    return share(upload, import_unless_known, error) &&
           ff_folder_flush(upload->directory, FF_ASSETS_FOLDER, error);
}

bool ff_upload_finish(ff_upload *upload, ff_upload_result *result, ff_buffer *description,
                      ff_error *error) {
    upload->result.created = upload->transient;
    if (!(upload->transient ? share(upload, import, error) : make_durable(upload, error))) {
        return false;
    }
    if (!upload->result.created) {
        renew_if_outdated(upload);
    }
    *result = upload->result;
    if (ff_store_describe_asset(upload->store, result->id.text, description, error)) {
        return true;
    }
    return error->code == FF_ERR_NOT_FOUND
               ? ff_fail(error, FF_ERR_BUSY, "asset %s was deleted during its upload: try again",
                         result->id.text)
               : false;
}

bool ff_upload_finish_copy(ff_upload *upload, const char *id, ff_buffer *description,
                           ff_error *error) {
    settle_id(upload);
    if (strcmp(upload->result.id.text, id) != 0) {
        return ff_fail(error, FF_ERR_INTERNAL,
                       "the upload of asset %s is damaged: it does not have that digest", id);
    }
    return save(upload, FF_DESCRIPTION_FILE, description, error) && save_origin(upload, error) &&
           publish(upload, error) && ff_folder_flush(upload->directory, FF_ASSETS_FOLDER, error);
}

void ff_upload_destroy(ff_upload **upload) {
    ff_upload *ending = *upload;
    if (!ending) {
        return;
    }
    ff_close(&ending->file);
    if (*ending->folder.text) {
        ff_path_remove(ending->directory, ending->folder.text);
    }
    if (ending->transient) {
        char name[FF_PACK_NAME_SIZE];
        name_pack(ending, name);
        ff_path_remove(ending->directory, ff_cache_path(name).text);
        ff_facts_forget(&ending->store->facts, ending->result.id.text);
    }
    EVP_MD_CTX_free(ending->digest);
    free(ending);
    *upload = NULL;
}
