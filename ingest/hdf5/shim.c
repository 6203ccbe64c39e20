#include "shim.h"

#include <stdio.h>
#include <string.h>

typedef struct {
	char *text;
	size_t size;
} buffer;

// The stack is walked outwards, so its first entry is the root cause.
static herr_t keep_first(unsigned n, const H5E_error2_t *error, void *data) {
	buffer *b = data;
	if (n == 0 && error->desc != NULL)
		snprintf(b->text, b->size, "%s", error->desc);
	return 0;
}

void nv_last_error(char *text, size_t size) {
	buffer b = {text, size};
	H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, keep_first, &b);
}

hid_t nv_file_access(bool latest) {
	hid_t list = H5Pcreate(H5P_FILE_ACCESS);
	H5Pset_fclose_degree(list, H5F_CLOSE_STRONG);
#if H5_VERSION_GE(1, 12, 1) || (H5_VERS_MAJOR == 1 && H5_VERS_MINOR == 10 && H5_VERS_RELEASE >= 7)
	H5Pset_file_locking(list, 0, 1);
#else
	setenv("HDF5_USE_FILE_LOCKING", "FALSE", 0);
#endif
	if (latest)
		H5Pset_libver_bounds(list, H5F_LIBVER_LATEST, H5F_LIBVER_LATEST);
	return list;
}

static herr_t refuse(const char *parent, const char *group, const char *file, const char *object,
                     unsigned *flags, hid_t access, void *data) {
	return -1;
}

hid_t nv_link_creation(void) {
	hid_t list = H5Pcreate(H5P_LINK_CREATE);
	H5Pset_create_intermediate_group(list, 1);
	H5Pset_char_encoding(list, H5T_CSET_UTF8);
	return list;
}

// Without modification times, the same content gives the same bytes.
static hid_t timeless(hid_t kind) {
	hid_t list = H5Pcreate(kind);
	H5Pset_obj_track_times(list, 0);
	return list;
}

hid_t nv_dataset_creation(void) { return timeless(H5P_DATASET_CREATE); }
hid_t nv_file_creation(void) { return timeless(H5P_FILE_CREATE); }
hid_t nv_group_creation(void) { return timeless(H5P_GROUP_CREATE); }

hid_t nv_open_file(const char *path, hid_t access) { return H5Fopen(path, H5F_ACC_RDONLY, access); }

hid_t nv_create_file(const char *path, hid_t creation, hid_t access) {
	return H5Fcreate(path, H5F_ACC_TRUNC, creation, access);
}

// External storage is sought beside the file, not in the working directory.
// Each open dataset has a cache of its own, so that holds only small chunks.
hid_t nv_object_access(void) {
	hid_t list = H5Pcreate(H5P_DATASET_ACCESS);
	H5Pset_elink_cb(list, refuse, NULL);
	H5Pset_efile_prefix(list, "${ORIGIN}");
	H5Pset_chunk_cache(list, 521, 64 << 10, 1);
	return list;
}

#if H5_VERSION_GE(1, 12, 0)
#define link_info H5L_info2_t
#define iterate_links H5Literate2
#define get_link_info H5Lget_info2
#define reclaim H5Treclaim
#else
#define link_info H5L_info_t
#define iterate_links H5Literate
#define get_link_info H5Lget_info
#define reclaim H5Dvlen_reclaim
#endif

static herr_t add_name(hid_t group, const char *name, const link_info *info, void *stream) {
	return fwrite(name, strlen(name) + 1, 1, stream) == 1 ? 0 : -1;
}

// The names follow one another, each ending in NUL. The caller frees them.
herr_t nv_members(hid_t group, char **names, size_t *size) {
	FILE *stream = open_memstream(names, size);
	if (stream == NULL)
		return -1;
	herr_t status = iterate_links(group, H5_INDEX_NAME, H5_ITER_NATIVE, NULL, add_name, stream);
	return fclose(stream) == 0 ? status : -1;
}

herr_t nv_link_info(hid_t group, const char *name, H5L_type_t *type, size_t *size) {
	link_info info = {0};
	herr_t status = get_link_info(group, name, &info, H5P_DEFAULT);
	*type = info.type;
	*size = info.type == H5L_TYPE_HARD ? 0 : info.u.val_size;
	return status;
}

herr_t nv_read_chunk(hid_t dataset, const hsize_t *offset, uint32_t *skipped, void *buffer, size_t size) {
#if H5_VERSION_GE(2, 0, 0)
	return H5Dread_chunk2(dataset, H5P_DEFAULT, offset, skipped, buffer, &size);
#else
	return H5Dread_chunk(dataset, H5P_DEFAULT, offset, skipped, buffer);
#endif
}

hid_t nv_decode_type(const void *buffer, size_t size) {
#if H5_VERSION_GE(2, 0, 0)
	return H5Tdecode2(buffer, size);
#else
	return H5Tdecode(buffer);
#endif
}

herr_t nv_reclaim(hid_t type, hid_t space, void *buffer) { return reclaim(type, space, H5P_DEFAULT, buffer); }

hid_t nv_dereference(hid_t file, hid_t access, hobj_ref_t reference) {
	return H5Rdereference2(file, access, H5R_OBJECT, &reference);
}

herr_t nv_external(hid_t list, unsigned i, char *name, size_t room, int64_t *offset, hsize_t *size) {
	off_t at = 0;
	herr_t status = H5Pget_external(list, i, room, name, &at, size);
	*offset = at;
	return status;
}
