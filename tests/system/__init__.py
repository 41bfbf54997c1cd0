"""Tests that need more than pip installs. .ci/run provides it, and runs them."""
