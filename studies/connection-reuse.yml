# What a kept connection or a resumed session saves, flat out and on a gateway that mostly waits.
name: connection-reuse
description: Full handshakes, resumed sessions and kept connections, flat out and at 50 requests a second
workload: https
factors:
  server: [nginx, apache]
  tls_version: ["1.2", "1.3"]
  handshake: [full, ticket, resumed]
  requests_per_connection: [1, 2, 4, 16, 64]
  request_rate: [50, max]
  certificate: secp256r1
  group: x25519
  cipher: aes128-gcm
  payload_bytes: 512
  clients: 2
  load_client: lean
exclude:
  - {handshake: [ticket, resumed], requests_per_connection: [2, 4, 16, 64]}
requests_per_client: 64
min_duration_s: 1  # flat out, a kept connection is done in milliseconds
repetitions: 5
seed: 5077
method:
  idle_s: 5
  settle_s: 0.1
  warmup_s: 1
