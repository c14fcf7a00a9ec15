function __tabhand_level --no-scope-shadowing
    switch $argv[1]
# LEVELS
        case '*'
            return 1
    end
    return 0
end

function __tabhand_complete
    set -l level tabhand
    set -l offered
    set -l valued
    set -l in_value
    __tabhand_level $level
    for word in (commandline -opc)[2..]
        if set -q in_value[1]
            set in_value
        else if contains -- $word $valued
            set in_value yes
        else if __tabhand_level "$level $word"
            set level "$level $word"
        end
    end
    string match -q -- '-*' (commandline -ct); or set offered (string match -v -- '-*' $offered)
    if set -q in_value[1]; or not set -q offered[1]
        __fish_complete_path (commandline -ct)
    else
        printf '%s\n' $offered
    end
end

complete -c tabhand -f -a '(__tabhand_complete)'
