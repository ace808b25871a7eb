"""A scripted mock of the Messages API, on loopback."""

import json
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

Json = dict[str, Any]
Reply = list[Json] | int  # Content blocks, or an HTTP error status.


def text(words: str) -> Json:
    return {"type": "text", "text": words}


def use(tool: str, **arguments: Any) -> Json:
    return {"type": "tool_use", "name": tool, "input": arguments}


class Mock(ThreadingHTTPServer):
    """Picks the reply to a request's latest prompt. One that has no script gets "Noted."."""

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), Handler)
        self.lock = threading.Lock()
        self.replies: dict[str, list[Reply]] = {}
        # By message id: the prompt that it answered; and the request with the reply's content.
        self.prompts: dict[str, str] = {}
        self.answered: dict[str, tuple[Json, list[Json]]] = {}
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def answer(self, raw: bytes, message_id: str) -> Reply:
        body = json.loads(raw)
        with self.lock:
            # A continued thread sends only new messages, so its prompt may be an earlier request's.
            prompt = self.prompts.get(body.get("thread", {}).get("previous_message_id"), "")
            for message in body["messages"]:
                content = message["content"]
                for block in [text(content)] if isinstance(content, str) else content:
                    said = block.get("text", "").strip()
                    if (
                        message["role"] == "user"
                        and said
                        and not said.startswith("<system-reminder>")
                    ):
                        prompt = said
            self.prompts[message_id] = prompt
            if "<summary>" in prompt:
                return [text("<summary>Billing uses PostgreSQL; the queue is NATS.</summary>")]
            waiting = self.replies.get(prompt) if body.get("tools") or "thread" in body else None
            return waiting.pop(0) if waiting else [text("Noted.")]


class Handler(BaseHTTPRequestHandler):
    server: Mock

    def log_message(self, *_: Any) -> None:
        pass

    def send(self, status: int, kind: str, payload: str) -> None:
        self.send_response(status)
        self.send_header("content-type", kind)
        self.send_header("request-id", f"req_{uuid.uuid4().hex[:24]}")
        self.end_headers()
        self.wfile.write(payload.encode())

    def do_POST(self) -> None:
        raw = self.rfile.read(int(self.headers["content-length"]))
        message_id = f"msg_{uuid.uuid4().hex[:24]}"
        is_messages = self.path.split("?")[0] == "/v1/messages"
        reply = self.server.answer(raw, message_id) if is_messages else 404
        if isinstance(reply, int):
            kind = "overloaded_error" if reply == 529 else "invalid_request_error"
            error = {"type": "error", "error": {"type": kind, "message": "Scripted failure"}}
            return self.send(reply, "application/json", json.dumps(error))
        body = json.loads(raw)
        blocks = [
            {"id": f"toolu_{uuid.uuid4().hex[:24]}", **b} if "input" in b else b for b in reply
        ]
        message = {
            "id": message_id,
            "type": "message",
            "role": "assistant",
            "model": body["model"],
            "content": blocks,
            "stop_reason": "tool_use" if "input" in blocks[-1] else "end_turn",
            "stop_sequence": None,
            "usage": {"input_tokens": 100, "output_tokens": 10},
        }
        self.server.answered[message_id] = (body, blocks)
        if not body.get("stream"):
            return self.send(200, "application/json", json.dumps(message))
        stream = "".join(f"event: {e['type']}\ndata: {json.dumps(e)}\n\n" for e in events(message))
        self.send(200, "text/event-stream", stream)


def events(message: Json) -> list[Json]:
    """Return a message as the events that stream it."""
    found: list[Json] = [
        {"type": "message_start", "message": {**message, "content": [], "stop_reason": None}}
    ]
    for index, block in enumerate(message["content"]):
        if "input" in block:
            start = {**block, "input": {}}
            deltas = [{"type": "input_json_delta", "partial_json": json.dumps(block["input"])}]
        else:
            fields = [name for name in block if name != "type"]
            start = {**block, **dict.fromkeys(fields, "")}
            deltas = [{"type": f"{name}_delta", name: block[name]} for name in fields]
        found.append({"type": "content_block_start", "index": index, "content_block": start})
        found += [{"type": "content_block_delta", "index": index, "delta": d} for d in deltas]
        found.append({"type": "content_block_stop", "index": index})
    ending = {"stop_reason": message["stop_reason"], "stop_sequence": None}
    return [
        *found,
        {"type": "message_delta", "delta": ending, "usage": message["usage"]},
        {"type": "message_stop"},
    ]
