"""Simulated students, and a teaching week to try the course on."""
