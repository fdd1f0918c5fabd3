"""The command line's door to the pipeline: files in, files out."""
