#!/usr/bin/env python3
from memoryhub.cli import main

if __name__ == "__main__":
    main()
