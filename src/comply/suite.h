/* All compliance tests, by area. */
#ifndef FLITSIM_COMPLY_SUITE_H
#define FLITSIM_COMPLY_SUITE_H

#include "base/text.h"
#include "comply/test.h"
#include "report/json.h"

/* Each gives them in turn, then NULL. */
const char *flitsim_test_area(size_t index);
const struct compliance_test *flitsim_test(size_t index);
const char *flitsim_test_id(size_t index);

const char *flitsim_area_of(const struct compliance_test *test);

/* By what a user has typed. */
enum flitsim_status flitsim_find_area(const char *name, const char **area, flitsim_error **err);
enum flitsim_status flitsim_find_test(const char *id, const struct compliance_test **test,
                                      flitsim_error **err);

/* A system with a part for every test. */
extern const char flitsim_built_in_system[];

/* catalogue.c: one test as JSON; an object with such `tests`, for a terminal; the manual's page. */
void flitsim_describe_test(const struct compliance_test *test, struct json_node node);
void flitsim_catalogue_text(struct text *out, const struct json_object *catalogue);
void flitsim_write_tests_page(struct text *out);

#endif
