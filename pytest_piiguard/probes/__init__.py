"""Inputs that are made from the detector under test."""
