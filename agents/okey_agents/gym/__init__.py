"""Gymnasium environments in which the caller has one seat and agents have the others."""
