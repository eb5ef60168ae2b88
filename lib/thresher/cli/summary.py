def summarize(chain, end):
    return f"{end} {chain.job.progress}"
