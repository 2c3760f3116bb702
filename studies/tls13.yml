# What moving from TLS 1.2 to 1.3 costs, and which certificate, key exchange and cipher to move to.
name: tls13
description: TLS 1.2 and 1.3, with RSA, ECDSA and Ed25519, two key exchanges and two ciphers
workload: https
factors:
  server: [nginx, apache]
  tls_version: ["1.2", "1.3"]
  certificate: [rsa2048, secp256r1, ed25519]
  group: [secp256r1, x25519]
  cipher: [aes128-gcm, chacha20-poly1305]
  payload_bytes: [512, 32 KiB]
  clients: 16
  load_client: lean
requests_per_client: 25
repetitions: 3
seed: 13
method:
  idle_s: 5
  settle_s: 0.1
  warmup_s: 1
