"""Where Python code says something that no docstring does."""

# Each alternative starts with a plain character, and none with a space, which lets
# the search skip ahead many times as quickly.
FACTS = r'''
    # An example in a docstring or a comment is no fact.
      """(?>(?:[^"]++|"(?!""))*)""" | \'\'\'(?>(?:[^']++|'(?!''))*)\'\'\' | \#.*
    | " (?=[^"\n]*?[A-Za-z]{2}\ [A-Za-z']++\ [A-Za-z{%]) (?>(?:[^"\\\n]++|\\.)*)" (?P<message>)
    | ' (?=[^'\n]*?[A-Za-z]{2}\ [A-Za-z]++\ [A-Za-z{%]) (?>(?:[^'\\\n]++|\\.)*)' (?P<message_>)
    | "(?>(?:[^"\\\n]++|\\.)*)"? | '(?>(?:[^'\\\n]++|\\.)*)'?
    | \n[ ]{0,4}+ (?: _*+[A-Z][A-Z\d_]{2,}+ (?::[^=\n]++)? \ ?=(?=\ (?!TypeVar|ParamSpec)) (?P<constant>) )
    | raise\ [\w.]++\((?:_\()?f?(?=["'][^"\n]*?\w\ [^"\n]*?\ \S) (?P<message__>)
    | \.environ\b (?!\.copy|\.items|\)) (?P<setting>)
    | \.get (?: env\b (?P<setting_>) | (?<=environ\.get)(?P<setting__>) )
    | \.(?:get|pop|setdefault)\((?=["'][\w.-]++["'],\ (?:-?\d|["']\w|True|False|[A-Z_]{3})) (?P<default>)
    | getattr\((?=[\w.]++,\ ["']\w++["'],\ (?:[1-9]|["']\w|True|[A-Z_]{3})) (?P<default___>)
    | \(settings,(?=\ ["']) (?P<default_>)
    | or (?<=\ or) (?=\ (?:-?\d\d|["']\w)) (?P<default__>)
    | None: (?<=\ is\ None:) \n\s++[\w.]++\ =(?=\ (?:-?\d|["']\w|True|False)) (?P<default____>)
'''
DEFINITION = r"\s*+(?:async\ )?(?:def|class)\ (\w+)"
