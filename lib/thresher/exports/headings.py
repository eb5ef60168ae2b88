"""What people call the columns and the statuses."""

from thresher.messages import msg

FACETS = {"kind": msg("Kind of document"), "industry": msg("Industry")}
COMPANY_FIELDS = {
    "name": msg("Name"),
    "profile": msg("Profile"),
    "products": msg("Products"),
    "industry": msg("Industry"),
    "address": msg("Postal address"),
    "contact": msg("Contact"),
}
STATUSES = {
    "pending": msg("Waiting"),
    "published": msg("Published"),
    "rejected": msg("Rejected"),
    "skipped": msg("Skipped"),
}
