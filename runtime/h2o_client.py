"""The few calls of H2O's REST interface that we need.

H2O's own Python client keeps one connection for the whole process, which may be the user's; it reports usage
over the network; and it waits in steps that are longer than most of our fits.
"""

import io
import json
import threading
import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow
from pyarrow import csv

from airproof.runtime.errors import AirproofError

if TYPE_CHECKING:
    from requests import Response

SECONDS_TO_CONNECT = 10
ONES = "ones"


class H2OError(AirproofError):
    """H2O refused a request, failed, or cannot be reached."""


@dataclass(frozen=True)
class TrainedModel:
    """A model in H2O's binary form. It lives here, so it can be pickled and it outlasts the cluster."""

    name: str
    content: bytes = field(repr=False)
    importances: Mapping[str, float]
    coefficients: Mapping[str, float]


class Client:
    """Each call removes from the cluster whatever it put there."""

    def __init__(self, url: str, login: tuple[str, str] | None = None) -> None:
        self.url, self.login = url.rstrip("/"), login
        self.restoring = threading.Lock()
        self.version: str = self.request("GET", "3/Cloud").json()["version"]

    def request(self, method: str, path: str, **options: Any) -> "Response":
        import requests

        with requests.Session() as session:
            session.trust_env = self.login is None  # no proxy may see the traffic of our own cluster
            try:
                reply = session.request(
                    method,
                    f"{self.url}/{path}",
                    auth=self.login,
                    timeout=(SECONDS_TO_CONNECT, None),
                    **options,
                )
            except requests.RequestException as error:
                raise H2OError(
                    f"H2O at {self.url} does not answer ({type(error).__name__}). "
                    "Check the cluster's url or, if airproof started it, raise its memory_mb."
                ) from error
        if not reply.ok:
            raise H2OError(f"H2O at {self.url} refused a request: {_complaint(reply)}")
        return reply

    def train(self, algorithm: str, rows: pd.DataFrame, parameters: Mapping[str, Any]) -> TrainedModel:
        with self._uploaded(rows.assign(**{ONES: 1.0})) as frame, self._temporary() as model:
            parameters = {**parameters, "ignored_columns": [ONES]}
            self._run(f"3/ModelBuilders/{algorithm}", model_id=model, training_frame=frame, **parameters)
            if algorithm in ("drf", "gbm"):
                # With sampled rows, H2O miscounts the rows in each node. Its SHAP values then add up, but
                # are wrong. This counts them again.
                self.request("POST", "99/Rapids", data={"ast": f'(tree.update.weights {model} {frame} "{ONES}")'})
            output = self.request("GET", f"3/Models/{model}").json()["models"][0]["output"]
            return TrainedModel(
                model,
                self.request("GET", f"3/Models.fetch.bin/{model}").content,
                importances=_first_columns(output.get("variable_importances")),
                coefficients=_first_columns(output.get("coefficients_table")),
            )

    def predict(self, model: TrainedModel, rows: pd.DataFrame, **options: Any) -> pd.DataFrame:
        # H2O skips an empty line, so a row that is all gaps needs one cell with something in it.
        with self._uploaded(rows.assign(**{ONES: 1.0})) as frame, self._temporary() as result:
            with self._restored(model):
                form = _form({"predictions_frame": result, **options})
                self.request("POST", f"3/Predictions/models/{model.name}/frames/{frame}", data=form)
            content = self.request("GET", "3/DownloadDataset", params={"frame_id": result}).content
        return pd.read_csv(io.BytesIO(content), dtype=float, skip_blank_lines=False)

    @contextmanager
    def _temporary(self, name: str | None = None) -> Iterator[str]:
        name = name or f"airproof_{uuid.uuid4().hex}"
        try:
            yield name
        finally:
            with suppress(H2OError):  # a cluster that has died holds nothing
                # Without the cascade, a frame's name goes and its data stays.
                self.request("DELETE", f"3/DKV/{name}", params={"cascade": "true"})

    @contextmanager
    def _uploaded(self, rows: pd.DataFrame) -> Iterator[str]:
        """Columns of floats arrive as numbers, others as categories. Names and text must need no quotes."""
        content = io.BytesIO()
        csv.write_csv(pyarrow.Table.from_pandas(rows, preserve_index=False), content)
        with self._temporary() as frame:
            with self._temporary() as file:
                self._send("3/PostFile", file, content.getvalue())
                self._run(
                    "3/Parse",
                    source_frames=[file],
                    destination_frame=frame,
                    parse_type="CSV",
                    separator=ord(","),
                    check_header=1,
                    number_columns=rows.shape[1],
                    column_names=list(rows.columns),
                    column_types=["Numeric" if dtype.kind == "f" else "Enum" for dtype in rows.dtypes],
                    chunk_size=4 << 20,  # H2O's own choice follows the machine, and changes a seeded fit
                    blocking=True,
                )
            yield frame

    @contextmanager
    def _restored(self, model: TrainedModel) -> Iterator[None]:
        # A model comes back under the name that it was trained with, so only one thread may have it.
        with self.restoring, self._temporary(model.name), self._temporary() as file:
            self._send("3/PostFile.bin", file, model.content)
            self.request("POST", f"99/Models.upload.bin/{model.name}", data={"dir": file})
            yield

    def _send(self, path: str, name: str, content: bytes) -> None:
        self.request("POST", path, params={"destination_frame": name}, files={"file": content})

    def _run(self, path: str, **parameters: Any) -> None:
        reply = self.request("POST", path, data=_form(parameters)).json()
        if reply.get("error_count"):
            raise H2OError(f"H2O refused the settings: {_errors(reply)}")
        job, started = reply["job"], time.monotonic()
        while job["status"] in ("CREATED", "RUNNING"):
            time.sleep(min(0.02 + (time.monotonic() - started) / 10, 1))
            job = self.request("GET", f"3/Jobs/{job['key']['name']}").json()["jobs"][0]
        if job["status"] != "DONE":
            raise H2OError(f"H2O failed: {str(job['exception']).strip().splitlines()[0]}")


def _form(parameters: Mapping[str, Any]) -> dict[str, str]:
    return {name: value if isinstance(value, str) else json.dumps(value) for name, value in parameters.items()}


def _first_columns(table: Mapping[str, Any] | None) -> dict[str, float]:
    """The row names of one of H2O's tables, each with its first number."""
    return dict(zip(table["data"][0], map(float, table["data"][1]), strict=True)) if table else {}


def _errors(reply: Mapping[str, Any]) -> str:
    errors = (message for message in reply.get("messages", ()) if message["message_type"] == "ERRR")
    return " ".join(f"{error['field_name']}: {error['message']}" for error in errors)


def _complaint(reply: "Response") -> str:
    try:
        body = reply.json()
    except ValueError:
        return f"{reply.status_code} {reply.reason}"
    return _errors(body) or str(body.get("msg", reply.reason)).strip()
