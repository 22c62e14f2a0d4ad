"""Plumbing: errors, messages, settings, whole files, threads and the cluster."""
