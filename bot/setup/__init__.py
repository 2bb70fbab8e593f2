"""Writing a first config, and finding what stands between a home and a working bot."""
