"""What players may know of a fight that has secrets. Hosts, bots and audits all ask here.

`sight.py` gives a state as they see it, and `copying.py` a log. Receipts are signed over copies, so
what a released event turns into never changes.
"""
