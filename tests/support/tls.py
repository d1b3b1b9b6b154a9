"""A certificate authority of a test's own, and one certificate from it."""

import ssl

import trustme


class Certificates:
    def __init__(self, folder, *names):
        authority = trustme.CA()
        issued = authority.issue_cert(*names)
        self.authority, self.certificate, self.key = (
            folder / f"{name}.pem" for name in ("ca", "cert", "key")
        )
        authority.cert_pem.write_to_path(self.authority)
        issued.cert_chain_pems[0].write_to_path(self.certificate)
        issued.private_key_pem.write_to_path(self.key)
        self.flags = ("--tls-certificate", self.certificate, "--tls-key", self.key)
        self.trust = ssl.create_default_context(cafile=self.authority)
