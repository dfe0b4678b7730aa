"""Where JavaScript says something that no declaration does."""

# Each alternative starts with a plain character, which lets the search skip ahead many times as quickly.
FACTS = r"""
    # A comment is passed over, but for the defaults that it gives options: declarations seldom have those.
      /\* (?>(?: [^*@]++ | \*(?!/) | @(?!param\ \{[^}\n]*+\}\ \[\w++\.[\w.]++=) )*) (?: \*/ | @(?P<constant_>) )?
    | //.*
    | @param\ \{[^}\n]*+\}\ \[\w++\.[\w.]++= (?P<constant__>)
    | \n(?:\ \ |\ {4}|\t)(?:async\ |static\ )?
      (?!constructor|function|switch|return)[a-z]\w{5,}+\((?=[^()\n]*+\)\ \{) (?P<method>)
    | " (?=[^"\n]*?[A-Za-z]{2}\ [A-Za-z']++\ [A-Za-z{%]) (?>(?:[^"\\\n]++|\\.)*)" (?P<message>)
    | ' (?=[^'\n]*?[A-Za-z]{2}\ [A-Za-z]++\ [A-Za-z{%]) (?>(?:[^'\\\n]++|\\.)*)' (?P<message_>)
    | ` (?=[^`\n]*?[A-Za-z]{2}\ [A-Za-z']++\ [A-Za-z$\\"']) (?>(?:[^`\\\n]++|\\.)*)`? (?P<message__>)
    | "(?>(?:[^"\\\n]++|\\.)*)"? | '(?>(?:[^'\\\n]++|\\.)*)'? | `(?>(?:[^`\\\n]++|\\.)*)`?
    | \.env (?: \.(?!NODE_ENV)[A-Z][A-Z\d_]++\b | \[ ) (?P<setting>)
    | \n[ \t]*+ (?:export\ )?(?:const|var|let)\ (?:_*+[A-Z][A-Z\d_]{2,}+ | default\w*+)
      \ =(?=\ (?!require\()) (?P<constant>)
    | \?\?(?=\ (?:-?\d\d|[1-9]|["'`]\w|true|false)) (?P<default>)
    | \|\|(?=\ (?:-?\d\d|[1-9]|["'`]\w)) (?P<default_>)
    | =\ (?:undefined|void\ 0|null)\s++\?(?=(?:\ [\w$.?]++\s++:)?\ (?:-?\d|["']\w)) (?P<default__>)
"""
DEFINITION = r"""\s*+(?>(?:(?:export|default|declare|abstract|static|async|get|set)\ )*)
    (?: (?:function\*?|class|interface|namespace)\ ([\w$]+)
      | (?:const|let|var)\ ([\w$]+)\ =\ (?:/\*.*?\*/\ )?(?:async\ )?(?:function|class|\(|[\w$]+\ =>)
      | ([\w$]+)\.(?:prototype\.)?([\w$]+)\ =\ (?:async\ )?function
      | (?!(?:if|for|while|switch|catch|return|function)\b) ([\w$]+)\ ?\([^()]*+\)\ \{$
    )"""
