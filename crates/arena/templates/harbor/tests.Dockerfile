# The checker needs a C library at least as new as that of the machine that built it.
FROM debian:13.1-slim
COPY . /tests
