# Turns help of the shape that common/cli.h describes into a manual page.

function roff(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    gsub(/'/, "\\(aq", text)
    return "\\&" text
}

function trim(text) {
    sub(/^ +/, "", text)
    return text
}

function add(line) {
    body = body line "\n"
}

!described && /^(Usage:| )/ {
    sub(/^Usage:/, "")
    synopsis = synopsis roff(trim($0)) "\n.br\n"
    next
}

/^$/ {
    paragraph = 1
    next
}

!described {
    described = 1
    summary = tolower(substr($0, 1, 1)) substr($0, 2)
    sub(/\.( .*)?$/, "", summary)
    add(".SH DESCRIPTION")
    paragraph = 0
}

/^[A-Z].*:$/ {
    heading = toupper(substr($0, 1, length($0) - 1))
    add(".SH " heading)
    next
}

/^  [^ ]/ {
    row = trim($0)
    gap = index(row, "  ")
    if (gap)
        add(".TP\n\\fB" roff(substr(row, 1, gap - 1)) "\\fR\n" roff(trim(substr(row, gap))))
    else
        add(".TP\n\\fB" roff(row) "\\fR")
    next
}

{
    if (paragraph && !/^ /)
        add(".PP")
    paragraph = 0
    add(roff(trim($0)))
}

END {
    printf ".TH %s 1 \"\" \"hrr %s\" \"User Commands\"\n.nh\n.ad l\n", toupper(name), version
    printf ".SH NAME\n%s \\- %s\n.SH SYNOPSIS\n%s%s.SH SEE ALSO\n", name, summary, synopsis, body
    count = split(related, names, " ")
    for (i = 1; i <= count; i++)
        if (names[i] != name)
            print ".BR " names[i] " (1),"
    print "and the manual in\n.I share/doc/hrr/docs\nof this installation."
}
