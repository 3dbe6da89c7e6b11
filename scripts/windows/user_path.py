"""Puts the installed program's folder on the user's PATH, or takes it off."""

import ctypes
import sys
import winreg
from pathlib import Path

_BROADCAST, _SETTING_CHANGED, _UNLESS_HUNG = 0xFFFF, 0x1A, 2


def change_path(action: str) -> int:
    folder = Path(sys.executable).parent
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            before, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            before, kind = "", winreg.REG_EXPAND_SZ
        entries = before.split(";") if before else []
        entries = [entry for entry in entries if Path(entry) != folder]
        after = ";".join([*entries, str(folder)] if action == "add" else entries)
        if after != before:
            winreg.SetValueEx(key, "Path", 0, kind, after)
            tell = ctypes.windll.user32.SendMessageTimeoutW
            tell(_BROADCAST, _SETTING_CHANGED, 0, "Environment", _UNLESS_HUNG, 1000, None)
    return 0
