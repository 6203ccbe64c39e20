// What cgo cannot call: macros, callbacks, and calls that differ by version.
#include <hdf5.h>
#include <stdbool.h>
#include <stdlib.h>

void nv_last_error(char *text, size_t size);
hid_t nv_file_access(bool latest);
hid_t nv_link_creation(void);
hid_t nv_dataset_creation(void);
hid_t nv_file_creation(void);
hid_t nv_group_creation(void);
hid_t nv_open_file(const char *path, hid_t access);
hid_t nv_create_file(const char *path, hid_t creation, hid_t access);
hid_t nv_object_access(void);
herr_t nv_members(hid_t group, char **names, size_t *size);
herr_t nv_link_info(hid_t group, const char *name, H5L_type_t *type, size_t *size);
herr_t nv_read_chunk(hid_t dataset, const hsize_t *offset, uint32_t *skipped, void *buffer, size_t size);
hid_t nv_decode_type(const void *buffer, size_t size);
herr_t nv_reclaim(hid_t type, hid_t space, void *buffer);
hid_t nv_dereference(hid_t file, hid_t access, hobj_ref_t reference);
herr_t nv_external(hid_t list, unsigned i, char *name, size_t room, int64_t *offset, hsize_t *size);
herr_t nv_register_lzf(void);
