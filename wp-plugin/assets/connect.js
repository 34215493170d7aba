/**
 * The copy buttons of the block that connects an agent.
 */
for ( const button of document.querySelectorAll( '.selu-bridge-copyable button' ) ) {
	const text = button.previousElementSibling;
	button.hidden = ! navigator.clipboard;
	button.addEventListener( 'click', async () => {
		// Selected too, so that it can be copied by hand if the browser refuses.
		getSelection().selectAllChildren( text );
		await navigator.clipboard.writeText( text.textContent );
		button.nextElementSibling.textContent = button.dataset.copied;
	} );
}
