"""`torchrun`, listening on 127.0.0.1 alone: `loopback_torchrun.py ARGUMENTS`.

By itself its store listens on every interface. It shares one that is already on its port.
"""

import socket
import sys

from torch.distributed import TCPStore, run

if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0))
    host, port = listener.getsockname()
    store = TCPStore(
        host, port, is_master=True, multi_tenant=True, master_listen_fd=listener.detach()
    )
    run.main(["--master-addr", host, "--master-port", str(port), *sys.argv[1:]])
