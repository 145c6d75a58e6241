"""Tests the installed kernel "clrepl" with Jupyter's own client. .ci/notebooks runs it."""

import base64
import socket
import unittest
from pathlib import Path

import jupyter_kernel_test
import zmq
from jupyter_client.manager import start_new_kernel
from jupyter_client.session import Session

PATIENCE = 60


class Protocol(jupyter_kernel_test.KernelTests):
    kernel_name = "clrepl"
    language_name = "clrepl"
    file_extension = ".clv"
    code_hello_world = 'print("hello, world")'
    code_stderr = "fn act(v) { v.scale(2) }; act([1])"
    completion_samples = [{"text": "linsp", "matches": {"linspace"}}, {"text": ":dev", "matches": {":device", ":devices"}}]
    complete_code_samples = ["1", "fn f(x) { return x }", ":vars"]
    incomplete_code_samples = ["fn f(x) {", "[1,"]
    code_generate_error = "range(3)[5]"
    code_execute_result = [{"code": "[1, 2] * 3", "result": "[3, 6]"}]
    code_display_data = [{"code": "plot([1, 2])", "mime": "image/png"}]
    code_inspect_sample = "tanh"
    # The kernel has no pager, history or clear_output, for which the suite would skip.
    test_pager = test_history = test_clear_output = None


class Notebook(unittest.TestCase):
    def setUp(self):
        self.manager, self.client = start_new_kernel(kernel_name="clrepl")
        self.addCleanup(self.manager.shutdown_kernel)
        self.addCleanup(self.client.stop_channels)

    def run_cell(self, code, on_stream=lambda: None):
        shown = []

        def collect(message):
            if message["msg_type"] not in ("status", "execute_input"):
                shown.append(message["content"])
            if message["msg_type"] == "stream":
                on_stream()

        return self.client.execute_interactive(code, output_hook=collect, timeout=PATIENCE)["content"], shown

    def result(self, code):
        return self.run_cell(code)[1][-1]["data"]["text/plain"]

    def test_output_streams_and_an_interrupt_keeps_the_variables(self):
        reply, _ = self.run_cell('v = [1, 2]; print("under way"); while true {}', self.manager.interrupt_kernel)
        self.assertEqual(reply["ename"], "Interrupted")
        self.assertEqual(self.result("v"), "[1, 2]")

    def test_a_restart_forgets_the_variables(self):
        self.run_cell("v = 1")
        self.manager.restart_kernel()
        self.client.wait_for_ready(PATIENCE)
        self.assertIn("v is not defined", self.run_cell("v")[0]["evalue"])

    def test_an_error_names_the_cell_of_its_function_and_skips_the_cells_behind(self):
        self.run_cell("fn at(v) {\n  return v[9]\n}")
        self.client.execute("start = clock(); while clock() - start < 0.5 {}; at([1])")
        self.client.execute("skipped = 1")
        failed, behind = (self.client.get_shell_msg(timeout=PATIENCE)["content"] for _ in range(2))
        self.assertIn("In[1]:2:", failed["evalue"])
        self.assertEqual(behind, {"status": "aborted"})  # a notebook would show a count
        self.assertEqual(self.run_cell("1")[0]["execution_count"], failed["execution_count"] + 1)

    def test_an_error_under_a_command_has_its_place_in_the_cell(self):
        for count, command in enumerate([":time", ":explain", ":source"], 1):
            reply, _ = self.run_cell(f"x = 1\n{command} x + oops")
            self.assertEqual(reply["evalue"], f"In[{count}]:2:{len(command) + 6}: oops is not defined")

    def test_outputs_keep_their_order(self):
        _, shown = self.run_cell('print("a")\nfn f(i) = plot([i, 1])\nanimate(f, 2)\n:vars')
        self.assertEqual(shown[0]["text"], "a\n")
        self.assertEqual(base64.b64decode(shown[1]["data"]["image/png"])[:4], b"\x89PNG")
        self.assertIn("f", shown[2]["text"])

    def test_the_cursor_counts_characters(self):
        code = '# \U0001f426\nprint("\U0001f426",\n  linsp)'
        reply = self.client.complete(code, len(code) - 1, reply=True, timeout=PATIENCE)["content"]
        self.assertEqual(code[reply["cursor_start"] : reply["cursor_end"]], "linsp")

    def test_help_finds_the_call_around_the_cursor(self):
        self.run_cell("# Doubles it.\nfn twice(x) = 2 * x")
        reply = self.client.inspect("twice(1, ", reply=True, timeout=PATIENCE)["content"]
        self.assertIn("Doubles it.", reply["data"]["text/plain"])

    def test_tab_and_help_see_the_lines_above(self):
        code = "# Scales it.\nfn scaled(x, factor = 2) = factor * x\nfactory = 1\nscaled(1,\n  factor"
        self.assertLessEqual({"factor=", "factory"}, set(self.client.complete(code, reply=True, timeout=PATIENCE)["content"]["matches"]))
        reply = self.client.inspect(code, reply=True, timeout=PATIENCE)["content"]
        self.assertEqual(reply["data"]["text/plain"], "fn scaled(x, factor = 2)\n  Scales it.\n")

    def test_only_a_fresh_signed_message_runs(self):
        def request(key, code):
            session = Session(key=key)
            return session.serialize(session.msg("execute_request", {"code": code}))

        key = self.manager.session.key
        self.run_cell("n = 0")
        once = request(key, "n += 1")
        with zmq.Context() as context, context.socket(zmq.DEALER) as shell:
            shell.linger, shell.rcvtimeo = 0, 1000 * PATIENCE
            shell.connect(f"tcp://127.0.0.1:{self.manager.shell_port}")
            garbled = [b"{", b"", b"", b"7"]
            malformed = [[b"junk"], once[:4], [once[0], Session(key=key).sign(garbled), *garbled], request(key, 5)]
            for frames in [*malformed, request(b"wrong", "n += 10"), request(b"", "n += 100"), once, once, request(key, "")]:
                shell.send_multipart(frames)
            shell.recv_multipart()
            shell.recv_multipart()
        self.assertEqual(self.result("n"), "1")

    def test_a_client_that_checks_on_the_kernel_stays_connected(self):
        with zmq.Context() as context, context.socket(zmq.SUB) as listener:
            listener.linger, listener.heartbeat_ivl, listener.heartbeat_timeout = 0, 20, 1000
            with listener.get_monitor_socket(zmq.EVENT_DISCONNECTED) as disconnections:
                listener.connect(f"tcp://127.0.0.1:{self.manager.iopub_port}")
                self.assertFalse(disconnections.poll(1500))
                listener.disable_monitor()

    def test_it_listens_only_where_it_is_told(self):
        process = Path(f"/proc/{self.manager.provisioner.pid}")
        own = {str(link.readlink()) for link in (process / "fd").iterdir()}
        rows = [line.split() for table in (process / "net").glob("tcp*") for line in table.read_text().splitlines()[1:]]
        listening = {row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own}
        loopback = socket.inet_aton("127.0.0.1")[::-1].hex().upper()
        self.assertEqual(listening, {f"{loopback}:{port:04X}" for port in self.manager.ports})


if __name__ == "__main__":
    unittest.main()
