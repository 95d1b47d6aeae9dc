"""A desktop and a web server of the test's own."""

import queue
import shutil
import subprocess
import tempfile
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from jeepney import HeaderFields, MessageType, new_method_return
from jeepney.bus_messages import message_bus
from jeepney.io.blocking import open_dbus_connection

from tests.support.missing import unavailable

# No service folder, so that the bus cannot start a real notification daemon.
_BUS_CONFIG = """<busconfig><type>session</type><listen>unix:path={}/bus</listen>
<policy context="default"><allow send_destination="*"/><allow receive_sender="*"/><allow own="*"/>
</policy></busconfig>"""
_REPLIES = {
    "GetServerInformation": ("ssss", ("test", "test", "1", "1.2")),
    "GetCapabilities": ("as", (["body", "body-markup"],)),
    "Notify": ("u", (1,)),
}
_EMPTY_REPLY = ("a{sv}", ({},))
_STATUS_BY_PATH = {"/gone": 404, "/moved": 302}


@pytest.fixture
def bus(stage):
    """A private session bus with nobody on it. The stage's hooks are pointed at it."""
    if not (shutil.which("dbus-daemon") and shutil.which("notify-send")):
        unavailable("needs dbus-daemon and notify-send")
    with tempfile.TemporaryDirectory() as folder:  # a socket's path must be short
        config = stage.folder / "bus.conf"
        config.write_text(_BUS_CONFIG.format(folder))
        argv = ["dbus-daemon", "--nofork", "--print-address", f"--config-file={config}"]
        with subprocess.Popen(argv, stdout=subprocess.PIPE, text=True) as daemon:
            address = daemon.stdout.readline().strip()
            stage.env["DBUS_SESSION_BUS_ADDRESS"] = address
            yield address
            daemon.terminate()


@pytest.fixture
def desktop(bus):
    """A queue of (application, title, body), as the desktop receives them."""
    shown = queue.Queue()
    done = threading.Event()
    connection = open_dbus_connection(bus)
    connection.send_and_get_reply(message_bus.RequestName("org.freedesktop.Notifications"))

    def serve():
        while not done.is_set():
            try:
                call = connection.receive(timeout=0.05)
            except TimeoutError:
                continue
            member = call.header.fields.get(HeaderFields.member)
            if member == "Notify":
                application, _id, _icon, title, body, *_rest = call.body
                shown.put((application, title, body))
            if call.header.message_type == MessageType.method_call:
                signature, values = _REPLIES.get(member, _EMPTY_REPLY)
                connection.send(new_method_return(call, signature, values))

    thread = threading.Thread(target=serve)
    thread.start()
    yield shown
    done.set()
    thread.join()
    connection.close()


@pytest.fixture
def server():
    """A web server. `received` is a queue of (path, headers, body); /hang waits for `release`."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *arguments):
            pass

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"] or 0))
            httpd.received.put((self.path, self.headers, body.decode()))
            if self.path.startswith("/hang"):
                httpd.release.wait(60)
            path = self.path.partition("?")[0]
            self.send_response(_STATUS_BY_PATH.get(path, 200))
            self.send_header("Location", "/elsewhere")
            self.end_headers()

        do_GET = do_POST

    httpd = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    httpd.received = queue.Queue()
    httpd.release = threading.Event()
    httpd.url = f"http://127.0.0.1:{httpd.server_port}"
    threading.Thread(target=httpd.serve_forever, args=(0.02,), daemon=True).start()
    yield httpd
    httpd.release.set()
    httpd.shutdown()
    httpd.server_close()
