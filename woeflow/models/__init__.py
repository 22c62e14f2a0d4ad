"""Fitted models: scoring with them, and the folder that holds one."""
