"""Marks each order paid or refunded. Needs only Python 3, and WEBHOOK_FORWARD_KEY as the inbox has it."""

import base64
import hmac
import json
import os
import sqlite3
import time
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

KEY = base64.b64decode(os.environ["WEBHOOK_FORWARD_KEY"].strip().removeprefix("whsec_"))

# Events can come twice, and in any order. Only a state with a higher version changes the row.
STORE = """
    INSERT INTO payment VALUES (:source, :reference, :version, :order, :status, :net)
    ON CONFLICT (source, reference) DO UPDATE
    SET version = excluded.version, order_id = excluded.order_id, status = excluded.status, net = excluded.net
    WHERE excluded.version > payment.version
"""


def is_authentic(headers, body):
    sent = headers.get("webhook-timestamp", "")
    signed = f"{headers.get('webhook-id')}.{sent}.".encode() + body
    expected = b"v1," + base64.b64encode(hmac.digest(KEY, signed, "sha256"))
    given = headers.get("webhook-signature", "").encode().split()  # There are two while the key is rotated.
    return any(hmac.compare_digest(one, expected) for one in given) and abs(time.time() - int(sent)) <= 300


def store(payment):
    status = "unpaid" if payment["gross"] == 0 else "paid" if payment["net"] > 0 else "refunded"
    with closing(sqlite3.connect("shop.db")) as db, db:
        if db.execute(STORE, {**payment, "status": status}).rowcount:
            print("order", payment["order"] or payment["reference"], "is", status, flush=True)


class App(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"  # Keeps connections open.

    def log_request(self, *_):
        pass

    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"]))
        authentic = is_authentic(self.headers, body)
        payment = json.loads(body)["data"].get("payment") if authentic else None
        if payment and payment["live"]:  # A test payment must ship no goods.
            store(payment)
        elif payment:
            print("order", payment["order"] or payment["reference"], "is a test, with a net of", payment["net"], flush=True)
        self.send_response(200 if authentic else 401)
        self.send_header("Content-Length", "0")
        self.end_headers()


with closing(sqlite3.connect("shop.db")) as shop:
    shop.execute("CREATE TABLE IF NOT EXISTS payment (source, reference, version, order_id, status, net, PRIMARY KEY (source, reference))")
ThreadingHTTPServer.request_queue_size = 128  # A backlog comes up to 32 at a time; the default is 5.
server = ThreadingHTTPServer(("127.0.0.1", int(os.environ.get("PORT", "3000"))), App)
print("listening on port", server.server_port, flush=True)
server.serve_forever()
