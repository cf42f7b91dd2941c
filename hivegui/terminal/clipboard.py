"""Copying, pasting and dropping."""

import shlex
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from time import monotonic

from PySide6.QtCore import QMimeData, QObject, Qt, Signal
from PySide6.QtGui import QClipboard, QGuiApplication, QImage
from shiboken6 import isValid

from hivegui.hosts.gestures import Remote
from hivegui.hosts.uploading import Upload
from hivegui.terminal.images import save_image
from hivegui.terminal.mirror import Mirror
from wire.errors import HiveError
from wire.paths import Paths
from wire.topics.terminal import MAX_PENDING_INPUT_BYTES
from wire.vt.clipboard import MAX_COPY_BYTES
from wire.vt.keys import encode_paste

PIECE_BYTES = 1_000_000
PNG = "image/png"
# A program on another machine may copy only this soon after a key or a click in its terminal.
INVITED_S = 5

# One thread, started by the first image, keeps images in order.
_SAVER = ThreadPoolExecutor(1, "paste-image")


class Clipboard(QObject):
    typed = Signal(bytes)
    message = Signal(str)
    _image_saved = Signal(object)

    def __init__(self, mirror: Mirror, parent: QObject) -> None:
        super().__init__(parent)
        self._mirror = mirror
        self.remote: Remote | None = None
        self._invited_until = 0.0
        # Each gets the same pastes, encoded for its own program.
        self.others: list[Clipboard] = []
        self._image_saved.connect(self._paste_image, Qt.ConnectionType.QueuedConnection)

    def copy(self) -> None:
        if text := self._mirror.selection.text():
            self._put(text, "Copied")
        else:
            self.message.emit("Nothing is selected")

    def offer_selection(self) -> None:
        """Makes the selection the primary one, on desktops that have that."""
        if QGuiApplication.clipboard().supportsSelection():
            _set_primary(self._mirror.selection.text())

    def invite_copy(self) -> None:
        self._invited_until = monotonic() + INVITED_S

    def cancel_uploads(self) -> bool:
        """Whether there were any."""
        uploads = [upload for upload in self.findChildren(Upload) if not upload.is_over]
        for upload in uploads:
            upload.cancel()
        return bool(uploads)

    def copy_for_program(self, *, allowed: bool) -> None:
        copies = list(self._mirror.copies.values())
        self._mirror.copies.clear()
        for copy in copies if allowed else ():
            if self.remote and monotonic() > self._invited_until:
                self.message.emit("Not copied: a remote program may copy only right after a key or a click")
            elif copy.text is None:
                self.message.emit(f"Not copied: a program may copy at most {MAX_COPY_BYTES // 10**6} MB")
            elif copy.primary:
                _set_primary(copy.text)
            else:
                self._put(copy.text, "Copied by the program")

    def paste(self) -> None:
        self.insert(QGuiApplication.clipboard().mimeData())

    def paste_primary(self) -> None:
        clipboard = QGuiApplication.clipboard()
        mode = QClipboard.Mode.Selection if clipboard.supportsSelection() else QClipboard.Mode.Clipboard
        self.insert(clipboard.mimeData(mode))

    @staticmethod
    def accepts(data: QMimeData) -> bool:
        return data.hasUrls() or data.hasText() or data.hasImage() or data.hasFormat(PNG)

    def insert(self, data: QMimeData | None) -> None:
        if data is None:
            return
        if (urls := data.urls()) and all(url.isLocalFile() for url in urls):
            self._paste_files([url.toLocalFile() for url in urls])
        elif text := data.text():
            self._paste_text([self, *self.others], text)
        elif data.hasFormat(PNG) or data.hasImage():
            # A PNG is kept as it is, which saves decoding it on this thread.
            image = bytes(data.data(PNG).data()) or QImage(data.imageData())
            saving = _SAVER.submit(save_image, image, Paths.from_environment())
            saving.add_done_callback(self._image_saved.emit)

    def _paste_image(self, saving: Future[str]) -> None:
        try:
            self._paste_files([saving.result()])
        except HiveError as error:
            self.message.emit(str(error))

    def _paste_files(self, paths: list[str]) -> None:
        """Each program is given paths of its own machine."""
        everyone = [self, *self.others]
        for remote in {target.remote for target in everyone}:
            paste = partial(self._paste_paths, [target for target in everyone if target.remote == remote])
            if remote:
                upload = remote.upload(paths, self)
                upload.message.connect(self.message)
                upload.copied.connect(paste)
                upload.start()
            else:
                paste(paths)

    def _paste_paths(self, targets: "list[Clipboard]", paths: list[str]) -> None:
        self._paste_text(list(filter(isValid, targets)), shlex.join(paths))

    def _paste_text(self, targets: "list[Clipboard]", text: str) -> None:
        limit = MAX_PENDING_INPUT_BYTES
        pastes = {each: encode_paste(each._mirror.terminal, text) for each in targets if len(text) <= limit}
        if max(map(len, (text, *pastes.values()))) > limit:
            self.message.emit(f"Not pasted: the text is over the limit of {limit >> 20} MB")
            return
        for target, data in pastes.items():
            for start in range(0, len(data), PIECE_BYTES):
                target.typed.emit(data[start : start + PIECE_BYTES])

    def _put(self, text: str, success: str) -> None:
        self.message.emit(put_on_clipboard(text, success))


def put_on_clipboard(text: str, success: str) -> str:
    """Returns what to tell the user."""
    clipboard = QGuiApplication.clipboard()
    clipboard.setText(text)
    return success if clipboard.text() == text else "The clipboard could not be set"


def _set_primary(text: str) -> None:
    if text and QGuiApplication.clipboard().supportsSelection():
        QGuiApplication.clipboard().setText(text, QClipboard.Mode.Selection)
