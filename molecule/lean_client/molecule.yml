---
scenario:
  name: lean_client
