from woeflow.cli import main

main()
