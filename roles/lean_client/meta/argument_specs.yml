---
argument_specs:
  main:
    short_description: Build the lean load client against the board's OpenSSL, as /opt/joulelab/lean-client/program
