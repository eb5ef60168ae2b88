"""The readers' portal: what is published, and nothing else. Only its search asks OpenSearch."""
