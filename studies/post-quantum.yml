# What ML-KEM and ML-DSA add to a TLS 1.3 connection. Both boards need OpenSSL 3.5, which Debian 13 has.
name: post-quantum
description: Post-quantum key exchange and signatures against elliptic curves, with chains and client certificates
workload: https
factors:
  server: [nginx, apache]
  certificate: [secp256r1, ml-dsa-44, ml-dsa-65, ml-dsa-87]
  group: [x25519, secp256r1, x25519mlkem768, ml-kem-768, ml-kem-1024]
  chain_length: [1, 2]
  client_certificate: [false, true]
  tls_version: "1.3"
  cipher: aes256-gcm  # so that the cipher is never the weakest part
  payload_bytes: 512
  clients: 16
  load_client: lean
exclude:
  - {chain_length: 2, client_certificate: true}
requests_per_client: 25
repetitions: 3
seed: 203
method:
  idle_s: 5
  settle_s: 0.1
  warmup_s: 1
