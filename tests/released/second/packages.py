"""A project whose packages name things in each way that commit ac8bffb knew."""

from packages.installs import manifest, npm, pyproject, wheel

LONG = "    Again and again. Slowly.\n\n" * 200
KILN = {
    "kiln/__init__.py": '"""Kilns."""\nfrom ._pots import Pot, Vase, pot\nfrom clay import Wheel as Wheel\n',
    "kiln/_pots.py": '''class _Base:
    def close(self):
        """Shuts it."""

class Pot(_Base):
    """Holds things."""

    def __call__(self):
        """Rings it."""

class Vase(Pot):
    def fill(self):
        """To the brim."""

def pot():
    """Makes one."""
''',
    "kiln/tools/glaze.py": f'def dip():\n    """Dips it.\n\n{LONG}    """\n',
    "kiln/_fast.pyi": "def zeros(count: int) -> list[int]: ...\n",
    "kiln/fast.py": "from ._fast import zeros as zeros\n",
}
TONGS = """/** Grips a pot. */
export declare class Grip { /** Lets go. */ open(): void }
/** Makes a grip. */
export declare function grip(): Grip;
export interface Options { nested: { /** How wide. */ width: 1 } }
export * from "core";
"""
FILES = {
    **pyproject("kiln"),
    **wheel("kiln", "1.0", KILN, "# Kiln\n\n## Use\n\nFire it.\n", "Requires-Dist: clay\n"),
    **wheel("clay", "2.0", {"clay.py": 'class Wheel:\n    def spin(self):\n        """Turns it."""\n'}),
    **manifest("@pots/tongs", "trimr"),
    **npm("@pots/tongs", "3.0.0", {"index.d.ts": TONGS}, dependencies={"core": "1"}),
    **npm("core", "1.0.0", {"index.d.ts": "/** Holds heat. */\nexport declare function hold(): void;"}),
    **npm("trimr", "2.0.0"),
    **npm("@types/trimr", "2.0.7", {"index.d.ts": "/** Cuts. */\ndeclare function t(): void;\nexport = t;"}),
    "src/shed/__init__.py": 'def sweep():\n    """Sweeps it."""\n',
}
