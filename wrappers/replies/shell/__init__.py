"""Reads a reply where any text may be a shell command. The command is passed on untouched.

The stages, in the order in which `reader` uses them:

    literals    hides what here-documents and quotes hold, so that no later stage takes it for markup
    pieces      cuts the reply into labels, blocks, calls, commands and prose, with the three below
    blocks      reads a code fence or a tag such as `<bash>`
    syntax      finds where a command ends
    prose       tells a sentence from a command
"""
