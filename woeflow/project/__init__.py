"""Making a project for an analyst's own loans, and upgrading one."""
