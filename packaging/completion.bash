#!/bin/bash
# Completes hrr's commands from their own --help. Where this finds nothing, bash offers files.

_hrr_complete() {
    local command=$1 word=$2 previous=$3 help commands row words='' index
    help=$("$command" --help 2>/dev/null) || return
    commands=$(sed -n '/^Commands:/,/^$/s/^  \([a-z]\+\)  .*/\1/p' <<<"$help")
    row=$(grep -E -m 1 -e "^  (-., )?${previous//[^a-z-]/}(, --[a-z-]+)? [A-Z]" <<<"$help")

    # After "--" come a program and its own arguments.
    for ((index = 1; index < COMP_CWORD; index++)); do
        [[ ${COMP_WORDS[index]} != -- || $previous == -- ]] || return
    done
    if [[ $previous == -* && $row ]]; then
        return
    elif [[ $word == -* ]]; then
        words="$(sed -n 's/^  \(-., \)\?\(--[a-z-]\+\).*/\2/p' <<<"$help") --help --version"
    elif ((COMP_CWORD == 1)); then
        words=$commands
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$word" | sort -u)
    if [[ $help == *PROGRAM* && $word && $word != [-./]* ]]; then
        mapfile -t COMPREPLY < <(compgen -c -f -- "$word" | sort -u)
    fi
}

complete -o default -o bashdefault -F _hrr_complete hrr-archive hrr-record hrr-replay hrr-softgpu hrrgen
