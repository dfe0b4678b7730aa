"""Where Python code says something that no docstring does."""

FACTS = r'''
    # Most of the text is docstrings and comments, and an example in one is no fact.
      """(?s:.*?)""" | \'\'\'(?s:.*?)\'\'\' | \#.*
    | (?P<message>
          ^[ \t]*+ (?: raise\ [\w.]++ \( (?=[^)]*?["']) | \w*?(?:msg|message|error)\w*+\ =\ \(?\s*+[fr]?["'] )
        | \b (?: \w*?warn\w*+ | \w*?log\w*+ \. (?:warning|error|critical|exception) ) \( (?=[^)]*?["'])
      )
    | (?P<setting> \b (?: environ (?:\.get\(|\.setdefault\(|\[) | getenv\( | in\ os\.environ\b ) )
    | (?P<constant> ^[ \t]{0,4}+ _*+[A-Z][A-Z\d_]{2,}+ (?::[^=\n]++)? \ ?=\ (?!TypeVar|ParamSpec) )
    | (?P<default>
          \.(?:get|pop|setdefault)\( ["'][\w.-]++["'],\ (?:-?\d|["']\w|True|False|[A-Z_]{3})
        | \bgetattr\( settings,
        | \ or\ (?:-?\d\d|["']\w)
        | \bif\ [\w.]++\ is\ None:\n\s++ [\w.]++\ =\ (?:-?\d|["']\w|True|False)
      )
'''
DEFINITION = r"\s*+(?:async\ )?(?:def|class)\ (\w+)"
